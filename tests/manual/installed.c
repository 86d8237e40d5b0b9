/* What `make install` leaves, apart from the program. */
#include "tests/manual/stage.h"
#include "tests/suites.h"

START_TEST(the_libraries_offer_the_header_and_nothing_else)
{
    const char *listing =
        _i ? "nm -g \"$stage/lib/libsartre.a\"" : "nm -D \"$stage/lib/libsartre.so\"";
    shell(0,
          ON_STAGE "cc -E \"$stage/include/sartre.h\" | grep -o 'sartre_[a-z_]*(' | tr -d '(' | "
                   "grep -v -e _handler -e _allocator | sort >declared; grep -qx "
                   "sartre_reconstruct declared && "
                   "%s --defined-only | awk 'NF == 3 { print $3 }' | sort | diff declared -",
          listing);
}
END_TEST

START_TEST(all_parts_have_one_version)
{
    ck_assert_str_eq(shell(0, ON_STAGE "sartre --version; pkg-config --modversion sartre"),
                     "sartre " SARTRE_VERSION "\n" SARTRE_VERSION "\n");
    expect_words(shell(0, ON_STAGE "readelf -d \"$stage/lib/libsartre.so\""), "[libsartre.so.0]");
}
END_TEST

START_TEST(the_reference_and_the_man_page_have_every_option)
{
    shell(0, ON_STAGE "cmp \"$stage/../commands.md\" \"$manual/docs/commands.md\" || "
                      "{ echo run make docs; false; }");
    shell(0,
          ON_STAGE "tr -d '\\\\' <\"$stage/share/man/man1/sartre.1\" >page; "
                   "for command in reconstruct compare validate; do sartre $command --help; "
                   "done | grep -o '^  --[a-z-]*' >options; test $(wc -l <options) -gt 100 && "
                   "while read option; do grep -qw -e \"^.B $option\" page || exit; done <options");
}
END_TEST

START_TEST(bash_completes_commands_options_and_choices)
{
    static const char *const cases[][2] = {
        {"re", "reconstruct"},
        {"reconstruct scan.h5 --center-", "--center-row --center-sweep"},
        {"project --center-", "--center-row"},
        {"reconstruct --beam \"\"", "parallel fan cone"},
        {"reconstruct --algorithm = s", "sart sirt"},
        {"reconstruct --algorithm =", "os-sart sart sirt art fbp cgls fista"},
        {"info --devices \"\"", "all"},
        {"reconstruct --force --ta", ""},
        {"reconstruct --force --to", "--tolerance"},
        {"reconstruct -o \"\"", ""},
    };
    for (int i = 0; i < COUNT(cases); i++)
        ck_assert_str_eq(
            shell(0,
                  ON_STAGE "bash -c '. \"$0\"; COMP_WORDS=(sartre %s); "
                           "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _sartre; echo -n "
                           "${COMPREPLY[*]}' \"$stage/share/bash-completion/completions/sartre\"",
                  cases[i][0]),
            cases[i][1]);
}
END_TEST

Suite *installed_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "installed");
    tcase_add_loop_test(tests, the_libraries_offer_the_header_and_nothing_else, 0, 2);
    tcase_add_test(tests, all_parts_have_one_version);
    tcase_add_test(tests, the_reference_and_the_man_page_have_every_option);
    tcase_add_test(tests, bash_completes_commands_options_and_choices);
    return suite;
}
