/* What the MCP server says: about itself, about its tools, and of a call. cli/tool/mcp.c carries the messages. */
#ifndef PKGWICKET_CLI_TOOL_MCP_TOOLS_H
#define PKGWICKET_CLI_TOOL_MCP_TOOLS_H

#include "cli/tool/rpc.h"

const struct json *mcp_initialize(const struct rpc_call *call);
const struct json *mcp_list_tools(struct arena *a);
/* The result of "tools/call", or NULL after failing the call. */
const struct json *mcp_call_tool(struct rpc_call *call);

#endif
