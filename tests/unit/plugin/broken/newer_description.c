#include "sound.h"

BROKEN_BY(size = sizeof(penstock_plugin) + 8)
