#include "sound.h"

BROKEN_BY(size = 16)
