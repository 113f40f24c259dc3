#include "sound.h"

static penstock_code create(const penstock_setup* setup, void** instance) {
    (void)instance;
    setup->host->set_error(setup->error, (penstock_bytes){"no licence", 10});
    return PENSTOCK_RETRY;
}

BROKEN_BY(create = create)
