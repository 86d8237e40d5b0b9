/* How much of the work each device takes. */
#ifndef RECON_OPERATOR_WEIGHTS_H
#define RECON_OPERATOR_WEIGHTS_H

#include "recon/operator/hardware.h"

/* Where the devices are unlike, sets their weights by their speed on a standard job with this
 * beam. Each kind of device is measured once, and then found in the cache. */
sartre_status weigh_devices(struct hardware *hardware, enum beam beam, const struct notes *notes,
                            struct error *error);

#endif
