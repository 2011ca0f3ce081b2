#pragma once
#include <cstdlib>
#include <cstdio>
#define TUNE(name, value)                                                                                         \
    ([] {                                                                                                         \
        static const float v = getenv(name) ? static_cast<float>(atof(getenv(name))) : static_cast<float>(value); \
        return v;                                                                                                 \
    }())
