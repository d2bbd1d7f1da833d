"""Moves a field's name from a rule that may read no value onto the value itself.

`cost: "c" NUMBER?` is read as if it were `_cost: "c" cost?` with `cost: NUMBER`. A row without the number then has no
such field at all, which the token path and the bulk path both take in the same way.
"""

from dataclasses import replace

from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Roles, Rule, Seq, Term, Times


def with_optional_fields(ebnf: Ebnf, names: frozenset[str], roles: Roles) -> Ebnf:
    """The grammar in which each rule of these `names` covers only its value."""
    rules = dict(ebnf.rules)

    def narrowed(node: Node, field_key: str) -> Node:
        match node:
            case Term(key) if ebnf.terminals[key].has_value:
                name = ebnf.rules[field_key].name
                value_key = field_key + key.lower()
                rules[value_key] = Rule(name, node, written=name)
                return Ref(value_key)
            case Ref(key) if _is_helper_with_value(ebnf, key, roles):
                # Other rules may share the helper, so the field gets a copy of its body.
                return narrowed(ebnf.rules[key].body, field_key)
            case Seq(items) | Alt(items):
                return replace(node, items=tuple(narrowed(item, field_key) for item in items))
            case Repeat(item) | Times(item):
                return replace(node, item=narrowed(item, field_key))
        return node

    for key, rule in ebnf.rules.items():
        if rule.name in names:
            rules[key] = replace(rule, name="", body=narrowed(rule.body, key))
    return replace(ebnf, rules=rules)


def _is_helper_with_value(ebnf: Ebnf, key: str, roles: Roles) -> bool:
    if ebnf.rules[key].name in roles.titles or ebnf.is_recursive(key):
        return False
    return any(terminal.has_value for terminal in ebnf.terminals_under(Ref(key)))
