#include "sound.h"

BROKEN_BY(shape = PENSTOCK_ASYNC)
