#include "sound.h"

BROKEN_BY(name = NULL)
