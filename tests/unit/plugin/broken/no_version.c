#include "sound.h"

BROKEN_BY(version = NULL)
