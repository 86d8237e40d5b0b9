/* Tables of numbers, read as angles and as vectors, and the geometry that they give. */
#include "data/io/scan/views.h"

#include "tests/fuzz/harness.h"

void fuzz_prepare(void)
{
    seed_text("0\n45.5\n9e1\n");
    seed_text("\xEF\xBB\xBFview;angle\r\n1;0,0\r\n2;60,5\r\n3;121\r\n");
    seed_text("# degrees\n[\"0\", '60', -120] % the last\n");
    seed_text(
        "Scan 3\nfile,\"Angle (rad)\",time\n-,rad,s\nb.tif,1,12:00\na.tif,0,12:01\nc,2 # x\n");
    seed_text("# n theta [deg] dose\n1 0 4\n2 60\u00B0 9\n3 120 7\n");
    seed_text("0 -50 0  0 30 0  1 0 0  0 0 1\n50,0,0,-30,0,0,0,1,0,0,0,1\n");
}

static void read_views(struct scan_setup setup, struct view_counts possible)
{
    struct table table = {0};
    struct geometry geometry = {0};
    struct orbit used;
    if (accepted(views_read(&setup, possible, &table, ERROR))) {
        REQUIRE(table.lines > 0 && table.count == table.lines * table.columns);
        for (int i = 0; i < table.count; i++)
            REQUIRE(isfinite(table.values[i]));
        accepted(views_to_geometry(&setup, &table, 7, 5, table.lines, &geometry, &used, ERROR));
    }
    geometry_free(&geometry);
    table_free(&table);
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    write_file("table.txt", bytes, size);
    struct scan_setup angles = scan_setup_default(), vectors = angles;
    angles.angles = vectors.vectors = "table.txt";
    vectors.beam = BEAM_CONE;
    vectors.beam_stated = true;
    read_views(angles, (struct view_counts){0});
    read_views(angles, (struct view_counts){{3, 2}, .count = 2});
    const struct sequence views = {
        {(char *[]){"a.tif", "s/b.tif", "c.tif"}, 3}, 3, .stored.pages = 3};
    read_views(angles, (struct view_counts){{3}, 1, &views});
    angles.angles = "table.txt::2";
    read_views(angles, (struct view_counts){{3}, 1, &views});
    read_views(vectors, (struct view_counts){0});
}
