/* The subcommands of `tess`, one file each. */
#ifndef TOOL_CLI_COMMANDS_H
#define TOOL_CLI_COMMANDS_H

/* Takes the words after the subcommand's name, up to NULL, and gives the exit status. */
typedef int cli_command_fn(const char **words);

cli_command_fn cli_colony;
cli_command_fn cli_diff;
cli_command_fn cli_inspect;
cli_command_fn cli_map;
cli_command_fn cli_path;
cli_command_fn cli_schedule;

#endif
