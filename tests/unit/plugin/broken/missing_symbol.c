#include "sound.h"

penstock_code defined_nowhere(void* instance, penstock_call* call);

BROKEN_BY(handle = defined_nowhere)
