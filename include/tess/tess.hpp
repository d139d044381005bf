/* tess for C++11: owning handles, lambdas as callbacks, and typed columns.
 *
 * Everything here converts to its C handle, so the rest of the API is used as it is. A call that
 * fails throws tess::error, or ends the program if it is built without exceptions. No exception
 * passes through the library: see tess::world::bind. */
#ifndef TESS_TESS_HPP
#define TESS_TESS_HPP

#include <tess/tess.h>

#include <atomic>
#include <exception>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define TESS_EXCEPTIONS 1
#else
#define TESS_EXCEPTIONS 0
#endif

namespace tess {

/* ---- Calls ---- */

/* A call failed. The log hook has been told the cause. */
class error : public std::runtime_error {
public:
  explicit error(tess_status_t status)
      : std::runtime_error(tess_status_text(status)), status_(status) {}
  tess_status_t status() const noexcept {
    return status_;
  }

private:
  tess_status_t status_;
};

inline void check(tess_status_t status) {
  if (status == TESS_OK) return;
#if TESS_EXCEPTIONS
  throw error(status);
#else
  std::terminate();
#endif
}

/* A descriptor with all its defaults, or an empty result, with its size set. */
template <class Struct> Struct sized() noexcept {
  Struct value = Struct();
  value.size = sizeof value;
  return value;
}

namespace detail {

template <class T> auto blank(int) -> decltype(void(T::size), T()) {
  return sized<T>();
}
template <class T> T blank(...) {
  return T();
}

template <class... Parameters>
using output = typename std::remove_pointer<
    typename std::tuple_element<sizeof...(Parameters) - 1, std::tuple<Parameters...>>::type>::type;

} // namespace detail

/* Calls a function whose last parameter is its result, and returns that:
 * `tess_crowd_info_t info = tess::get(tess_crowd_info, crowd)`. */
template <class... Parameters, class... Arguments>
detail::output<Parameters...> get(tess_status_t (*function)(Parameters...),
                                  Arguments &&...arguments) {
  auto result = detail::blank<detail::output<Parameters...>>(0);
  check(function(std::forward<Arguments>(arguments)..., &result));
  return result;
}

/* ---- Owning handles ---- */

/* Can be moved, but not copied. */
template <class T, void (*Destroy)(T *)> class owner {
public:
  explicit owner(T *object = nullptr) noexcept : object_(object) {}
  operator T *() const noexcept {
    return object_.get();
  }

private:
  struct destroyer {
    void operator()(T *object) const noexcept {
      Destroy(object);
    }
  };
  std::unique_ptr<T, destroyer> object_;
};

using pool = owner<tess_pool_t, tess_pool_destroy>;
using archive = owner<tess_archive_t, tess_archive_destroy>;

/* A world ends these by itself. Hold one to end it sooner, and let it go before its world. */
using cursor = owner<tess_cursor_t, tess_cursor_destroy>;
using distances = owner<tess_distances_t, tess_distances_destroy>;
using search = owner<tess_search_t, tess_search_destroy>;
using snapshot = owner<tess_snapshot_t, tess_snapshot_destroy>;

/* ---- Worlds and callbacks ---- */

namespace detail {

/* Keeps the first exception that any thread's callback throws. */
class catcher {
public:
  template <class Body> tess_status_t run(Body body) noexcept {
#if TESS_EXCEPTIONS
    try {
      return body();
    } catch (const error &failure) {
      return keep(failure.status());
    } catch (...) {
      return keep(TESS_ERROR_CALLBACK);
    }
#else
    return body();
#endif
  }

  void check(tess_status_t status) {
    if (!holding_.load()) return tess::check(status);
    const std::exception_ptr caught = caught_;
    caught_ = nullptr;
    holding_.store(false);
    std::rethrow_exception(caught);
  }

private:
  tess_status_t keep(tess_status_t status) noexcept {
    if (!holding_.exchange(true)) caught_ = std::current_exception();
    return status;
  }

  std::atomic<bool> holding_{false};
  std::exception_ptr caught_;
};

/* A function that returns nothing has succeeded. */
template <class Function, class... Arguments>
auto status_of(Function &function, Arguments... arguments) ->
    typename std::enable_if<std::is_void<decltype(function(arguments...))>::value,
                            tess_status_t>::type {
  function(arguments...);
  return TESS_OK;
}

template <class Function, class... Arguments>
auto status_of(Function &function, Arguments... arguments) ->
    typename std::enable_if<!std::is_void<decltype(function(arguments...))>::value,
                            tess_status_t>::type {
  return function(arguments...);
}

template <class Function> struct closure {
  Function function;
  catcher *guard;

  template <class... Arguments>
  static tess_status_t call(tess_status_t *, closure &self, Arguments... arguments) noexcept {
    return self.guard->run([&] { return status_of(self.function, arguments...); });
  }

  template <class... Arguments>
  static void call(void *, closure &self, Arguments... arguments) noexcept {
    call(static_cast<tess_status_t *>(nullptr), self, arguments...);
  }

  template <class Result, class... Arguments>
  static Result call(Result *, closure &self, Arguments... arguments) noexcept {
    Result result = Result();
    self.guard->run([&]() -> tess_status_t {
      result = self.function(arguments...);
      return TESS_OK;
    });
    return result;
  }

  template <class Result, class... Arguments>
  static Result entry(void *context, Arguments... arguments) {
    return call(static_cast<Result *>(nullptr), *static_cast<closure *>(context), arguments...);
  }
};

} // namespace detail

/* Owns a world, and the lambdas that were bound for it. Can be moved, but not copied. */
class world {
public:
  explicit world(const tess_world_desc_t &desc) : state_(new state) {
    state_->handle = handle_type(get(tess_world_create, &desc));
  }

  operator tess_world_t *() const noexcept {
    return state_ ? static_cast<tess_world_t *>(state_->handle) : nullptr;
  }

  /* Points a C callback and its context at a copy of `function`, which lasts as long as the world:
   * `world.bind(desc.renderer, desc.context, [&](const tess_delta_frame_t *frame) { ... })`.
   * Where the callback returns a status, `function` may return nothing. If it throws, the callback
   * fails, or gives zero if it has no status, and the exception waits for the next `check`. */
  template <class Result, class... Arguments, class Function>
  void bind(Result (*&callback)(void *, Arguments...), void *&context, Function function) {
    using closure = detail::closure<Function>;
    state_->closures.push_back(
        std::shared_ptr<closure>(new closure{std::move(function), &state_->guard}));
    callback = &closure::template entry<Result, Arguments...>;
    context = state_->closures.back().get();
  }

  /* As tess::check, but first throws what a bound function has thrown; of several, the earliest. */
  void check(tess_status_t status) {
    state_->guard.check(status);
  }

  /* Adds a task that calls `function(tess_slice_t *)`. Workers may call it, several at once, if it
   * declares its access. */
  template <class Function>
  tess_task_t add_task(tess_schedule_t *schedule, tess_task_desc_t desc, Function function) {
    bind(desc.run, desc.context, std::move(function));
    return get(tess_task_create, schedule, &desc);
  }

private:
  using handle_type = owner<tess_world_t, tess_world_destroy>;

  /* The handle is last, so that the world ends while its callbacks are still there. */
  struct state {
    detail::catcher guard;
    std::vector<std::shared_ptr<void>> closures;
    handle_type handle;
  };
  std::unique_ptr<state> state_;
};

/* ---- Components ---- */

namespace detail {

template <tess_type_t Type, uint32_t Count = 1> struct stored_as {
  static constexpr tess_type_t type = Type;
  static constexpr uint32_t count = Count;
};

/* The integer types run U8, I8, U16, I16 and so on. */
template <class T> constexpr tess_type_t integer_type() {
  return 2U * ((sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4)) + std::is_signed<T>::value;
}

template <class T, class = void> struct storage;
template <class T>
struct storage<T, typename std::enable_if<std::is_integral<T>::value>::type>
    : stored_as<integer_type<T>()> {};
template <class T>
struct storage<T, typename std::enable_if<std::is_enum<T>::value>::type>
    : storage<typename std::underlying_type<T>::type> {};
template <class T, size_t Length>
struct storage<T[Length]> : stored_as<storage<T>::type, storage<T>::count * Length> {};
template <> struct storage<char> : stored_as<TESS_TYPE_U8> {}; /* its sign varies by machine */
template <> struct storage<float> : stored_as<TESS_TYPE_F32> {};
template <> struct storage<double> : stored_as<TESS_TYPE_F64> {};
template <> struct storage<tess_coord_t> : stored_as<TESS_TYPE_I32, 3> {};
template <> struct storage<tess_buffer_t> : stored_as<TESS_TYPE_U64> {};
template <> struct storage<tess_entity_t> : stored_as<TESS_TYPE_ID> {};
template <> struct storage<tess_agent_t> : stored_as<TESS_TYPE_ID> {};

} // namespace detail

/* Describes a member: `tess::member("x", &position::x)`. */
template <class Struct, class T> tess_member_t member(const char *name, T Struct::*pointer) {
  const Struct sample = Struct();
  const auto offset =
      reinterpret_cast<const char *>(&(sample.*pointer)) - reinterpret_cast<const char *>(&sample);
  return {name, detail::storage<T>::type, static_cast<uint32_t>(offset), detail::storage<T>::count,
          0};
}

/* A component whose values are of type T. An empty T makes a tag. */
template <class T> class component {
  static_assert(std::is_trivially_copyable<T>::value, "tess copies components as bytes");

public:
  /* Gives a type to a component that was made in C, such as a pawn's. */
  explicit component(tess_component_t id = tess_component_t()) noexcept : id_(id) {}

  /* Makes a component, whose default value is `T()`. */
  component(tess_world_t *world, const char *name, std::initializer_list<tess_member_t> members,
            tess_component_desc_t desc = sized<tess_component_desc_t>()) {
    const T initial = T();
    desc.name = name;
    desc.value_size = value_size();
    desc.members = members.begin();
    desc.member_count = static_cast<uint32_t>(members.size());
    if (desc.value_size && !desc.default_value) desc.default_value = &initial;
    id_ = tess::get(tess_component_create, world, &desc);
  }

  operator tess_component_t() const noexcept {
    return id_;
  }

  /* One value for all the entities of a spawn. It points at `value`. */
  tess_values_t of(const T &value) const noexcept {
    return {id_, 0, value_size() ? &value : nullptr, value_size()};
  }

  T get(const tess_world_t *world, tess_entity_t entity) const {
    T value = T();
    check(tess_entities_get(world, id_, &entity, 1, &value, value_size(), nullptr));
    return value;
  }

  void set(tess_world_t *world, tess_entity_t entity, const T &value) const {
    check(tess_entities_set(world, id_, &entity, 1, &value, value_size()));
  }

private:
  static constexpr uint32_t value_size() {
    return std::is_empty<T>::value ? 0 : sizeof(T);
  }
  tess_component_t id_;
};

/* Makes one entity: `tess::spawn(world, {positions.of({1, 2}), healths.of({100})})`. */
inline tess_entity_t spawn(tess_world_t *world, std::initializer_list<tess_values_t> values) {
  tess_entity_t entity = tess_entity_t();
  check(
      tess_entities_spawn(world, values.begin(), static_cast<uint32_t>(values.size()), &entity, 1));
  return entity;
}

/* ---- Queries ---- */

/* One component's values in one cluster. It lasts until the function that was given it returns. */
template <class T> class column {
public:
  column(T *values, size_t count) noexcept : values_(values), count_(count) {}
  size_t size() const noexcept {
    return count_;
  }
  T *begin() const noexcept {
    return values_;
  }
  T *end() const noexcept {
    return values_ + count_;
  }
  T &operator[](size_t row) const noexcept {
    return values_[row];
  }

private:
  T *values_;
  size_t count_;
};

namespace detail {

template <size_t... Index> struct indices {};
template <size_t Count, size_t... Index>
struct count_to : count_to<Count - 1, Count - 1, Index...> {};
template <size_t... Index> struct count_to<0, Index...> : indices<Index...> {};

/* Adds the columns of a slice, or of some rows, to the arguments of a function. */
template <class Function, class... Columns> struct with_columns {
  Function function;

  template <class Rows> tess_status_t operator()(Rows *rows) {
    return call(rows, count_to<sizeof...(Columns)>());
  }

  template <class Rows, size_t... Index> tess_status_t call(Rows *rows, indices<Index...>) {
    return status_of(function, rows,
                     column<Columns>(static_cast<Columns *>(rows->columns[Index]), rows->count)...);
  }
};

} // namespace detail

/* A query that writes each of its column types, or reads those that are const. The world owns it.
 */
template <class... Columns> class query {
public:
  /* `filters` are TESS_WITH and TESS_WITHOUT terms. */
  query(tess_world_t *world, component<typename std::remove_const<Columns>::type>... components,
        std::initializer_list<tess_term_t> filters = {},
        tess_query_desc_t desc = sized<tess_query_desc_t>()) {
    std::vector<tess_term_t> terms = {
        tess_term_t{components, std::is_const<Columns>::value ? TESS_READ : TESS_WRITE}...};
    terms.insert(terms.end(), filters);
    desc.terms = terms.data();
    desc.term_count = static_cast<uint32_t>(terms.size());
    handle_ = get(tess_query_create, world, &desc);
  }

  operator tess_query_t *() const noexcept {
    return handle_;
  }

  /* Calls `function(const tess_rows_t *, column<Columns>...)` for each cluster now. What it throws
   * ends the visit, and is thrown again from here. */
  template <class Function> void visit(Function function, uint64_t since_tick = 0) const {
    using closure = detail::closure<detail::with_columns<Function, Columns...>>;
    detail::catcher guard;
    closure visitor{{std::move(function)}, &guard};
    guard.check(tess_query_visit(handle_, since_tick,
                                 &closure::template entry<tess_status_t, const tess_rows_t *>,
                                 &visitor));
  }

  /* Adds a task that calls `function(tess_slice_t *, column<Columns>...)` for each cluster. */
  template <class Function>
  tess_task_t add_task(world &world, tess_schedule_t *schedule, tess_task_desc_t desc,
                       Function function) const {
    desc.query = handle_;
    return world.add_task(schedule, desc,
                          detail::with_columns<Function, Columns...>{std::move(function)});
  }

private:
  tess_query_t *handle_;
};

} // namespace tess

#endif
