/* The command reference, as a man page and in Markdown. */
#include "recon/cli/manual/manual.h"

#include <stdio.h>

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

void print_man_page(void)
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

void print_markdown(void)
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
