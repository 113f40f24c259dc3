#include "sound.h"

BROKEN_BY(handle = NULL)
