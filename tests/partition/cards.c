/* Machines that are not at hand: broken drivers, cards under two drivers, and ranks that see
 * different cards. */
#include "partition/device/cards.h"

#include "tests/cli/shell.h"
#include "tests/faults/drivers.h"
#include "tests/suites.h"

#include <stdio.h>

static struct device_list all, chosen;
static char heard[2048];

static void hear(void *context, sartre_message_kind kind, const char *text)
{
    (void)context, (void)kind;
    snprintf(heard + strlen(heard), sizeof heard - strlen(heard), "%s\n", text);
}

static sartre_status choose(const struct fake_platform *platforms)
{
    const struct notes notes = {hear, NULL};
    heard[0] = 0;
    drivers_pretend(platforms);
    const sartre_status status = devices_discover(&all, &notes, ERROR);
    drivers_pretend(NULL);
    return status == SARTRE_OK ? devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, &notes, ERROR)
                               : status;
}

/* Each device here has a name of one letter. */
static const char *names_of(const struct device_list *list)
{
    static char names[MAX_WORKERS + 1];
    for (int i = 0; i < list->count; i++)
        names[i] = list->entries[i].name[0];
    names[list->count] = 0;
    return names;
}

#define MACHINE(...) ((const struct fake_platform[]){__VA_ARGS__, {.name = NULL}})
#define PLATFORM(title, ...)                                                                       \
    {                                                                                              \
        .name = (title), .devices = { __VA_ARGS__ }                                                \
    }

START_TEST(a_failing_platform_is_skipped)
{
    const struct fake_platform broken = {"Broken", .fails = true};
    OK(choose(MACHINE(broken, {.name = "Empty"}, PLATFORM("Acme", {.name = "a"}))));
    ck_assert_str_eq(names_of(&chosen), "a");
    expect_words(heard, "'Broken' cannot list its devices (CL_OUT_OF_HOST_MEMORY)");
    ck_assert_ptr_null(strstr(heard, "Empty"));
    FAILED(choose(MACHINE(broken)), "'Broken'");
}
END_TEST

START_TEST(child_processes_still_see_every_driver)
{
    setenv("OCL_ICD_FILENAMES", "one.so:two.so", 1);
    OK(choose(MACHINE(PLATFORM("Acme", {.name = "a"}))));
    ck_assert_str_eq(shell(0, "printenv OCL_ICD_FILENAMES"), "one.so:two.so\n");
}
END_TEST

static const struct {
    struct fake_device device;
    const char *reason;
} flawed[] = {
    {{"x", .unavailable = true}, "unavailable"},
    {{"x", .no_compiler = true}, "no compiler"},
    {{"x", .version = "OpenCL 1.1 Mesa 22.3.6"}, "OpenCL 1.1 Mesa"},
    {{"x", .language = "OpenCL C 1.1 "}, "OpenCL C 1.1"},
};

START_TEST(an_unusable_device_keeps_its_index_and_says_why)
{
    const struct fake_device bad = flawed[_i].device;
    OK(choose(MACHINE(PLATFORM("Acme", bad, {"a", .version = "OpenCL 1.2 "}))));
    ck_assert(chosen.count == 1 && chosen.entries->index == 1);
    expect_words(heard, flawed[_i].reason);
    expect_words(device_note(all.entries).text, flawed[_i].reason);
    REFUSED(devices_select(&all, (int[]){0}, 1, &chosen, NULL, ERROR), flawed[_i].reason);
    OK(choose(MACHINE(PLATFORM("Acme", bad), PLATFORM("Free", {"c", .is_cpu = true}))));
    ck_assert_str_eq(names_of(&chosen), "c");
    FAILED(choose(MACHINE(PLATFORM("Acme", bad))), flawed[_i].reason);
}
END_TEST

START_TEST(a_card_under_two_drivers_is_used_once)
{
    OK(choose(MACHINE(PLATFORM("Free", {"x", .bus = 200, .uuid = 7}, {"c", .bus = 3}),
                      PLATFORM("Acme", {"a", .amd_bus = 1}, {"b", .amd_bus = 200}))));
    ck_assert_str_eq(names_of(&chosen), "cab");
    expect_words(device_note(all.entries).text, "same card as device 3");
    ck_assert(is_same_device(&all.entries[0], &all.entries[3]));
    ck_assert(!is_same_device(&all.entries[2], &all.entries[3]));
    OK(devices_select(&all, (int[]){0}, 1, &chosen, NULL, ERROR));

    /* With no address, only another maker's card is surely another. */
    OK(choose(MACHINE(PLATFORM("Free", {.name = "x"}, {"c", .maker = 2}),
                      PLATFORM("Acme", {"a", .bus = 1}))));
    ck_assert_str_eq(names_of(&chosen), "ca");

    /* A driver that works comes before the maker's, and then nothing is amiss. */
    OK(choose(MACHINE(PLATFORM("Acme", {"x", .bus = 1, .no_compiler = true}),
                      PLATFORM("Free", {"a", .bus = 1}))));
    ck_assert_str_eq(names_of(&chosen), "a");
    ck_assert_str_eq(heard, "");

    /* One driver's devices at one address are parts of a card. */
    for (unsigned char uuid = 0; uuid < 2; uuid++) {
        OK(choose(MACHINE(PLATFORM("Acme", {"a", .bus = 1}, {"b", .bus = 1, .uuid = uuid}))));
        ck_assert(chosen.count == 2 && !is_same_device(&all.entries[0], &all.entries[1]));
    }
}
END_TEST

START_TEST(two_ranks_know_different_cards_by_one_index)
{
    OK(choose(MACHINE(PLATFORM("Acme", {"a", .bus = 1}))));
    const struct device_info first = all.entries[0];
    OK(choose(MACHINE(PLATFORM("Acme", {"b", .bus = 2}, {"a", .bus = 1}))));
    ck_assert(!is_same_device(&first, &all.entries[0]) && is_same_device(&first, &all.entries[1]));
}
END_TEST

/* For each rank, the cards that it sees and those that it gets. */
static const struct {
    const char *seen[5], *dealt;
    int nodes[4];
} deals[] = {
    {{"abcd"}, .dealt = "abcd "},
    {{"abcd", "abcd"}, .dealt = "ac bd "},
    {{"ab", "cd"}, .dealt = "ab cd "},
    {{"ab", "ab", "cd", "cd"}, .dealt = "a b c d "},
    {{"ab", "ab", "ab", "ab"}, .dealt = "a b a b "},
    {{"ab", "a"}, .dealt = "b a "},
    {{"ab", "bc"}, .dealt = "a bc "},
    {{"ab", "ab", "ab"}, "a ab b ", {0, 1, 0}},
};

START_TEST(every_card_goes_to_a_rank_that_sees_it)
{
    static struct sight sights[4];
    int count = 0;
    for (; deals[_i].seen[count]; count++) {
        struct sight *sight = &sights[count];
        *sight = (struct sight){.node = deals[_i].nodes[count]};
        for (const char *card = deals[_i].seen[count]; *card; card++)
            sight->cards[sight->count++] = (uint64_t)*card;
    }
    char dealt[32] = "";
    for (int rank = 0; rank < count; rank++) {
        for (int i = 0; i < sights[rank].count; i++)
            chosen.entries[i].name[0] = deals[_i].seen[rank][i];
        cards_deal(sights, count, rank, &chosen);
        snprintf(dealt + strlen(dealt), sizeof dealt - strlen(dealt), "%.4s ", names_of(&chosen));
    }
    ck_assert_str_eq(dealt, deals[_i].dealt);
}
END_TEST

Suite *cards_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "cards");
    tcase_add_test(tests, a_failing_platform_is_skipped);
    tcase_add_test(tests, child_processes_still_see_every_driver);
    tcase_add_loop_test(tests, an_unusable_device_keeps_its_index_and_says_why, 0, COUNT(flawed));
    tcase_add_test(tests, a_card_under_two_drivers_is_used_once);
    tcase_add_test(tests, two_ranks_know_different_cards_by_one_index);
    tcase_add_loop_test(tests, every_card_goes_to_a_rank_that_sees_it, 0, COUNT(deals));
    return suite;
}
