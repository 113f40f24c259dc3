#include "sound.h"

static penstock_code create(const penstock_setup* setup, void** shared) {
    (void)setup;
    (void)shared;
    return 0;
}

BROKEN_BY(create_shared = create)
