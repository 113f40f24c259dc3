#include "sound.h"

BROKEN_BY(abi_version = 2)
