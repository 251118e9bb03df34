/* One description of a parameter both checks it and tells a client about it. */
#include "cli/tool/rpc.h"

static const struct {
    const char *schema, *words;
} types[] = { [RPC_TEXT] = { "string", "a string" },
              [RPC_TEXTS] = { "array", "a list of one or more strings" },
              [RPC_FLAG] = { "boolean", "true or false" },
              [RPC_COUNT] = { "integer", "a whole number from 1" } };

static bool
has_type(const struct json *value, enum rpc_type type)
{
    long long number;
    if (type == RPC_TEXT)
        return json_is(value, JSON_STRING);
    if (type == RPC_FLAG)
        return json_is(value, JSON_TRUE) || json_is(value, JSON_FALSE);
    if (type == RPC_COUNT)
        return json_is(value, JSON_NUMBER) && text_number(value->text, &number) && number >= 1;
    JSON_EACH (item, value)
        if (!json_is(item, JSON_STRING))
            return false;
    return json_is(value, JSON_ARRAY) && json_first(value);
}

static bool
check_one(struct rpc_call *call, const struct rpc_param *p)
{
    const struct json *value = json_get(call->params, p->name);
    if (!value || json_is(value, JSON_NULL))
        return !p->required || rpc_fail(call, RPC_INVALID_PARAMS, "\"%s\" is missing", p->name);
    if (!has_type(value, p->type))
        return rpc_fail(call, RPC_INVALID_PARAMS, "\"%s\" must be %s", p->name, types[p->type].words);
    if (!p->judged && p->choices && !strv_has(text_split(call->arena, p->choices, " "), value->text))
        return rpc_fail(call, RPC_INVALID_PARAMS, "\"%s\" must be one of: %s", p->name, p->choices);
    if (!p->judged && p->most && json_get_number(call->params, p->name) > p->most)
        return rpc_fail(call, RPC_INVALID_PARAMS, "\"%s\" may be at most %lld", p->name, p->most);
    return true;
}

bool
rpc_params_check(struct rpc_call *call, const struct rpc_param *params)
{
    struct arena *a = call->arena;
    strv names = { 0 };
    for (const struct rpc_param *p = params; p->name; p++)
        PUSH(a, names, p->name);
    bool empty_list = json_is(call->params, JSON_ARRAY) && !json_first(call->params);
    if (call->params && !json_is(call->params, JSON_OBJECT) && !empty_list)
        return rpc_fail(call, RPC_INVALID_PARAMS, "parameters are given by name, in an object");
    JSON_EACH (member, call->params)
        if (!strv_has(names, member->key))
            return rpc_fail(call, RPC_INVALID_PARAMS, "%s has no parameter \"%.100s\"; it takes %s", call->method,
                            member->key, names.n ? strv_join(a, names, ", ") : "none");
    for (const struct rpc_param *p = params; p->name; p++)
        if (!check_one(call, p))
            return false;
    return true;
}

static const struct json *
schema_of(struct arena *a, const struct rpc_param *p)
{
    struct json *schema = json_object(a), *item = json_object(a);
    json_put_text(a, schema, "type", types[p->type].schema);
    json_put_text(a, schema, "description", text_or(p->description, p->name));
    json_put_text(a, item, "type", "string");
    if (p->type == RPC_TEXTS) {
        json_put(a, schema, "items", item);
        json_put_number(a, schema, "minItems", 1);
    }
    if (p->most)
        json_put_number(a, schema, p->type == RPC_TEXTS ? "maxItems" : "maximum", p->most);
    if (p->choices)
        json_put(a, schema, "enum", json_strings(a, text_split(a, p->choices, " ")));
    return schema;
}

const struct json *
rpc_params_schema(struct arena *a, const struct rpc_param *params)
{
    struct json *schema = json_object(a), *properties = json_object(a);
    strv required = { 0 };
    for (const struct rpc_param *p = params; p->name; p++) {
        json_put(a, properties, p->name, schema_of(a, p));
        if (p->required)
            PUSH(a, required, p->name);
    }
    json_put_text(a, schema, "type", "object");
    json_put(a, schema, "properties", properties);
    if (required.n)
        json_put(a, schema, "required", json_strings(a, required));
    json_put_bool(a, schema, "additionalProperties", false);
    return schema;
}
