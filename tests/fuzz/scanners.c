/* Scanners' headers and their angle files, beside three small views. */
#include "data/io/output/output.h"
#include "data/io/scan/scan.h"
#include "tests/fuzz/harness.h"

#include <string.h>
#include <unistd.h>

static bool open_scan(const char *path)
{
    const struct scan_source source = {.inputs = {(char *[]){(char *)path}, 1}};
    const struct scan_setup setup = scan_setup_default();
    struct scan scan;
    const bool opened = accepted(scan_open(&scan, &source, &setup, NULL, ERROR));
    REQUIRE(!opened || (scan.geometry.view_count > 0 && scan.geometry.view_count <= 3));
    scan_close(&scan);
    return opened;
}

static void seed_header(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
    REQUIRE(open_scan(path));
    seed_text(text);
}

void fuzz_prepare(void)
{
    float counts[3][2][4] = {0};
    struct output views;
    struct file_set written = {0};
    output_name(&views, "./", "scan_", true);
    REQUIRE(accepted(output_claim(&views, &(struct file_set){0}, &written, ERROR)));
    file_set_free(&written);
    const struct page_writer writer = output_writer(&views, (struct metadata){0});
    REQUIRE(accepted(writer_take(&writer, &(struct image){4, 2, 3, counts[0][0]}, ERROR)));
    REQUIRE(accepted(output_commit(&views, ERROR)));
    output_discard(&views);

    seed_header(
        "scan.xtekct",
        "[XTekCT]\r\nName=scan\r\nInputSeparator=_\r\nInputFolderName=.\\\r\nUnits=mm\r\n"
        "SrcToObject=70\r\nSrcToDetector=112,5\r\nProjections=3\r\nAngularStep=120\r\n"
        "InitialAngle=10\r\nDetectorPixelsX=4\r\nDetectorPixelSizeX=0.2\r\n"
        "DetectorPixelSizeY=0.2\r\nWhiteLevel=60000\r\n"
        "CentreOfRotationTop=0.1\r\nCentreOfRotationBottom=0.2\r\nObjectRoll=0\r\nObjectTilt=0\r\n"
        "ObjectOffsetX=0.1\r\nDetectorOffsetY=0.1\r\nDetectorPixelsY=2\r\nRegionPixelsY=2\r\n");
    seed_header(
        "scan.log",
        "[Acquisition]\nFilename Prefix=scan_\nNumber of Files=4\nNumber of Columns=4\n"
        "Object to Source (mm)=70\nCamera to Source (mm)=112\nRotation Step (deg)=120\n"
        "Image Pixel Size (um)=9.5\nDepth (bits)=16\nOptical Axis (line)=1\n"
        "Scanning Trajectory=ROUND\nReference Intensity=57000\nNumber of connected scans=1\n"
        "Geometrical Correction=OFF\nImage Rotation=4\nNumber of Rows=2\n");

    REQUIRE(link("scan_0000.tif", "io000000.tif") == 0 &&
            link("scan_0001.tif", "scan00001.tif") == 0 &&
            link("scan_0001.tif", "scan00002.tif") == 0 &&
            link("scan_0001.tif", "logged00001.tif") == 0 &&
            link("scan_0001.tif", "logged00002.tif") == 0);
    static const char waygate[] =
        "[Geometry]\nFDD=800\nFOD=20\nVoxelSizeX=0.005\nVoxelSizeY=0.005\ncy=0.5\nTilt=0\n"
        "DetectorRot=9\n[CT]\nNumberImages=2\nRotationSector=360\nNoRotation=0\n[Image]\nDimX=4\n"
        "DimY=2\nFreeRay=1136\n[Multiscan]\nActive=1\n[Helixscan]\nActive=0\n";
    static const char log[] = "datos|x 2\nImgNr\tRotPos\tTime\n1\t0.000\t12:28\n2\t170.5\t12:29\n";
    seed_header("scan.pca", waygate);
    write_file("logged.pcp", log, strlen(log));
    seed_header("logged.pca", waygate);
    seed_text(log);
    seed_header("scan.txt",
                "SOD : 50\nSDD : 200\nVC : 1\nVoxel size : 40\nBinning value : 2\n"
                "ROI (LTRB) : 0,0,7,3\n# projections: 2\nStart angle : 0\nLast angle : 360\n");
    seed_header("scan.txt",
                "SOD = \"50\"\nSDD = \"200\"\nBinned pixelsize (mm) = \"0.1\"\nRows = \"2\"\n"
                "basename = \"scan_\"\ntotal projections = \"3\"\nCT stop angle = \"360\"\n");

    static const char angles[] = "Projections\n3\t1\nAngle\n1: 0\t0\n2: 100,5\t1\n3: 200\t2\n";
    static const char header[] =
        "[XTekCT]\nName=scan\nSrcToObject=70\nSrcToDetector=112\n"
        "Projections=3\nAngularStep=120\nDetectorPixelSizeX=0.2\nWhiteLevel=9\n";
    write_file("angles.xtekct", header, strlen(header));
    write_file("angles.ang", angles, strlen(angles));
    REQUIRE(open_scan("angles.xtekct"));
    seed_text(angles);
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    const char *path = memmem(bytes, size, "XTekCT", 6) ? "scan.xtekct"
                       : memmem(bytes, size, "FOD", 3)  ? "scan.pca"
                       : memmem(bytes, size, "SOD", 3)  ? "scan.txt"
                                                        : "scan.log";
    write_file(path, bytes, size);
    open_scan(path);
    write_file("angles.ang", bytes, size);
    open_scan("angles.xtekct");
    write_file("logged.pcp", bytes, size);
    open_scan("logged.pca");
}
