// Where glslang's checkout has this header.
#include "../glslang/SPIRV/Logger.h"
