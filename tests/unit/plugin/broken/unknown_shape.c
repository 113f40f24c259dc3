#include "sound.h"

BROKEN_BY(shape = 9)
