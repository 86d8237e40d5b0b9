/* Completion for bash: commands, their options, the options' choices, and otherwise files. */
#include "recon/cli/manual/manual.h"

#include <stdio.h>
#include <string.h>

static const char opening[] =
    "# Completion for sartre, made from its table of options.\n"
    "_sartre() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
    "    [[ $word == = ]] && word=\n"
    "    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    case \"$COMP_CWORD ${COMP_WORDS[1]} $option $word\" in\n";

static const char closing[] = "    esac\n"
                              "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                              "}\n"
                              "complete -o default -F _sartre sartre\n";

static const char no_files[] = "; compopt +o default 2>/dev/null";

/* Of the alternatives in a value, those with capitals or commas are placeholders. */
static void print_values(const struct command *command, const struct option *option)
{
    printf("    *' %s --%s '*) words='", command->name, option->name);
    for (const char *choice = option->value; *choice; choice += *choice == '|') {
        const size_t length = strcspn(choice, "|");
        if (strspn(choice, "abcdefghijklmnopqrstuvwxyz0123456789-") == length)
            printf("%.*s ", (int)length, choice);
        choice += length;
    }
    const bool is_path = strstr(option->value, "FILE") || strstr(option->value, "FOLDER") ||
                         strstr(option->value, "INPUT");
    printf("'%s ;;\n", is_path ? "" : no_files);
}

static void print_command(const struct command *command)
{
    FOR_OPTIONS (option)
        if ((option->commands & command->flag) && option->value)
            print_values(command, option);
    printf("    *' %s '*' -'*) words='", command->name);
    FOR_OPTIONS (option)
        if (option->commands & command->flag)
            printf("--%s ", option->name);
    puts("' ;;");
}

void print_completion(void)
{
    printf("%s    '1 '*) words='--help --version", opening);
    for (const struct command *const *command = commands; *command; command++)
        printf(" %s", (*command)->name);
    printf("'%s ;;\n", no_files);
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    fputs(closing, stdout);
}
