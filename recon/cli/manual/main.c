/* A build tool that prints the tables of commands and options as a man page, as Markdown, as
 * completion for bash, or as Python's keywords. */
#include "recon/cli/command.h"
#include "recon/cli/manual/keywords.h"

#include <stdio.h>
#include <string.h>

/* These two print the markup as it is, and then the text with the escapes that it needs. */
static void man(const char *markup, const char *text)
{
    fputs(markup, stdout);
    for (; *text; text++)
        fputs(*text == '-'    ? "\\-"
              : *text == '\\' ? "\\e"
              : *text == '\'' ? "\\(aq"
                              : (char[]){*text, 0},
              stdout);
}

static void markdown(const char *markup, const char *text)
{
    fputs(markup, stdout);
    for (; *text; text++) /* a bar would end a table's cell */
        fputs(*text == '|' ? "\\|" : (char[]){*text, 0}, stdout);
}

static const char *space_before(const char *text)
{
    return text && *text ? " " : "";
}

static void put_commands_with(const struct option *option)
{
    const char *separator = "";
    for (const struct command *const *command = commands; *command; command++)
        if (option->commands & (*command)->flag) {
            printf("%s%s", separator, (*command)->name);
            separator = ", ";
        }
}

static void print_man_page(void)
{
    man(".nr HY 0\n.TH SARTRE 1 \"\" \"Sartre " SARTRE_VERSION "\"\n.ad l\n"
        ".SH NAME\nsartre \\- CT reconstruction by ART, SART and FBP\n"
        ".SH SYNOPSIS\n.B sartre\n.I COMMAND\n[options]\n.br\n.B sartre \\-\\-version\n"
        ".SH DESCRIPTION\n",
        PROGRAM_SUMMARY);
    man("\n.PP\n", EXIT_STATUSES);
    puts("\n.SH COMMANDS");
    for (const struct command *const *next = commands; *next; next++) {
        const struct command *command = *next;
        printf(".SS %s\n\\fBsartre %s\\fR", command->name, command->name);
        man(space_before(command->usage), command->usage);
        man("\n.PP\n", command->description);
        man("\n.PP\n.EX\n", command->examples);
        puts("\n.EE");
    }
    puts(".SH OPTIONS\nThe commands that take an option follow it in brackets.");
    FOR_OPTIONS (option) {
        if (!option->name) {
            man(".SS ", option->help);
            putchar('\n');
            continue;
        }
        man(".TP\n.B \\-\\-", option->name);
        man(space_before(option->value), option->value ? option->value : "");
        man("\n", option->help);
        fputs("\n.br\n[", stdout);
        put_commands_with(option);
        puts("]");
    }
    puts(".SH SEE ALSO\nThe manual is in\n.I share/doc/sartre\nunder the same prefix.");
}

static void print_markdown(void)
{
    printf("<!-- `make docs` writes this page from the tables of commands and options. -->\n"
           "# Commands\n\n%s\n\n%s\n",
           PROGRAM_SUMMARY, EXIT_STATUSES);
    for (const struct command *const *next = commands; *next; next++) {
        const struct command *command = *next;
        printf("\n## %s\n\n`sartre %s", command->name, command->name);
        markdown(space_before(command->usage), command->usage);
        markdown("`\n\n", command->description);
        printf("\n\n```sh%s\n%s\n```\n", command->max_inputs > 0 ? " needs-data" : "",
               command->examples);
    }
    puts("\n## Options\n\nA value may also follow an `=`. [Settings](settings.md) shows how to "
         "keep options in a file.");
    FOR_OPTIONS (option) {
        if (!option->name) {
            printf("\n### %s\n\n| option | meaning | commands |\n|---|---|---|\n", option->help);
            continue;
        }
        printf("| `--%s", option->name);
        markdown(space_before(option->value), option->value ? option->value : "");
        markdown("` | ", option->help);
        fputs(" | ", stdout);
        put_commands_with(option);
        puts(" |");
    }
}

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

/* Completion for bash: commands, their options, the options' choices, and otherwise files. */
static void print_completion(void)
{
    printf("%s    '1 '*) words='--help --version", opening);
    for (const struct command *const *command = commands; *command; command++)
        printf(" %s", (*command)->name);
    printf("'%s ;;\n", no_files);
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    fputs(closing, stdout);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *file;
        void (*print)(void);
    } products[] = {{"sartre.1", print_man_page},
                    {"commands.md", print_markdown},
                    {"sartre.bash", print_completion},
                    {"keywords.py", print_keywords}};
    for (int i = 0; argc == 2 && i < COUNT(products); i++)
        if (strcmp(argv[1], products[i].file) == 0) {
            products[i].print();
            return fclose(stdout) != 0;
        }
    fputs("usage: manual sartre.1|commands.md|sartre.bash|keywords.py\n", stderr);
    return 2;
}
