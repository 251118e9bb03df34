/* The programs through which uv is used. */
#ifndef PKGWICKET_MANAGER_UV_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_UV_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

extern const struct frontend uv_frontend, uvx_frontend;

#endif
