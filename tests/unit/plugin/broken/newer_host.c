#include "sound.h"

BROKEN_BY(host_size = sizeof(penstock_host) + 8)
