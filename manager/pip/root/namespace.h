/* Tells the __init__.py of an old-style namespace package from one with code of its own. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_NAMESPACE_H
#define PKGWICKET_MANAGER_PIP_ROOT_NAMESPACE_H

#include <stdbool.h>

/* Does an __init__.py with this text do nothing but declare a namespace package? Distributions share those. */
bool pip_declares_namespace(const char *text);

#endif
