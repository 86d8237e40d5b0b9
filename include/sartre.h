/* Sartre: CT reconstruction by ART and SART on OpenCL devices. */
#ifndef SARTRE_H
#define SARTRE_H

#define SARTRE_VERSION "0.1.0"

/* How a call ended. The values are also the program's exit statuses. */
typedef enum sartre_status {
    SARTRE_OK = 0,
    SARTRE_FAILED = 1,   /* a device, the disk or the memory gave out */
    SARTRE_BAD_INPUT = 2 /* wrong usage or unusable input */
} sartre_status;

#endif
