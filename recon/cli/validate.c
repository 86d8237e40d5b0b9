#include "recon/cli/command.h"
#include "recon/cli/study/checks.h"
#include "recon/job/report.h"
#include "recon/job/setup.h"

static void print_check(const struct check *check)
{
    printf("%-4s  %-56s ", verdict_names[check->verdict], check->name);
    if (isnan(check->value))
        printf("%s\n", check->reason.message);
    else
        printf("%-9.3g limit %g\n", check->value, check->limit);
    fflush(stdout);
}

static json_t *describe(const struct checks *checks)
{
    json_t *list = json_array();
    for (const struct check *check = checks->list; check < checks->list + checks->count; check++)
        json_array_append_new(list, json_pack("{s:s, s:o, s:f, s:o}", "name", check->name, "value",
                                              number_or_null(check->value), "limit", check->limit,
                                              "passed",
                                              check->verdict == VERDICT_SKIP
                                                  ? json_null()
                                                  : json_boolean(check->verdict == VERDICT_PASS)));
    return json_pack("{s:s, s:b, s:o}", "version", SARTRE_VERSION, "passed", checks->failed == 0,
                     "checks", list);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct job job = {0};
    struct checks checks = {.heard = print_check};
    const char *paths[OUT_COUNT] = {[OUT_PREVIEW] = options->preview,
                                    [OUT_REPORT] = options->report,
                                    [OUT_CSV] = options->csv,
                                    [OUT_CHART] = options->chart};
    struct contents contents = {0};
    json_t *report = NULL;
    sartre_status status;
    if (options->describes_job) {
        ATTEMPT(job_open(&job, options, paths, error));
        ATTEMPT(score_job(options, &job, &checks, &contents, &report, error));
    } else {
        ATTEMPT(setup_hardware(options, BEAM_CONE, &job.hardware, error));
        ATTEMPT(
            outputs_claim(&job.outputs, paths, options, (const struct sequence *[]){NULL}, error));
        for (int i = 0; i < job.hardware.devices.count; i++)
            printf("device %d is %s\n", job.hardware.devices.entries[i].index,
                   job.hardware.devices.entries[i].name);
        ATTEMPT(validate(&job.hardware, &checks, error));
        report = json_object();
    }
    contents.texts[OUT_REPORT] = json_text(report_merge(report, describe(&checks)), true);
    ATTEMPT(outputs_deliver(&job.outputs, contents, error));
    if (checks.failed > 0)
        ATTEMPT(FAIL(error, "%d of %d checks failed", checks.failed, checks.count));
    puts("No check failed.");
clean_up:
    checks_free(&checks);
    job_close(&job);
    return status;
}

const struct command validate_command = {
    .name = "validate",
    .flag = FOR_VALIDATE,
    .usage = "[options]",
    .summary = "phantom, reconstruct, score, pass or fail",
    .description =
        "Checks your devices: their projectors against exact integrals, the adjoint, each\n"
        "algorithm against a phantom, and many slabs against one. Options of a phantom, geometry,\n"
        "grid or algorithm, or a curve or picture to write, make it score that one job instead;\n"
        "its scan is a cone unless --beam says otherwise. The exit status is 1 if a check fails.",
    .examples = "  sartre validate\n"
                "  sartre validate --phantom defrise --algorithm fbp --preview fdk.png\n"
                "  sartre validate --beam parallel --size 256x256x1 --views 40 --photons 1e4 \\\n"
                "      --tv auto --iterations 30 --chart curve.svg",
    .run = run,
};
