#include "core/call.hpp"
