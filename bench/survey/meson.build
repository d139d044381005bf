survey_frame = files('../bench.c', 'main.c', 'scene.c')
survey_features = files('crowd.c', 'entities.c', 'nav.c', 'orders.c', 'schedule.c', 'sight.c',
  'state.c', 'tiles.c')
survey_dep = declare_dependency(include_directories: '..', dependencies: tool_dep)

tess_survey = executable('tess-survey', survey_frame, survey_features,
  c_args: bench_args, dependencies: [survey_dep, tess_dep])

# The other interfaces are built when they are asked for.
executable('tess-survey-static', objects: tess_survey.extract_all_objects(recursive: true),
  dependencies: [survey_dep, tess_static_dep], build_by_default: false)
executable('tess-survey-table', survey_frame, survey_features,
  c_args: [bench_args, '-DSURVEY_THROUGH_TABLE'],
  dependencies: [survey_dep, tess_dep], build_by_default: false)
if with_cpp
  executable('tess-survey-wrapper', survey_frame, 'entities.c', 'wrapper.cpp',
    c_args: [bench_args, '-DSURVEY_WRAPPER'], cpp_args: [cpp_warnings, bench_alignment],
    dependencies: [survey_dep, tess_dep], build_by_default: false)
endif
