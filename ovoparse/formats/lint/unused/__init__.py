"""Text that a user's grammar reads and makes nothing of.

What a grammar *can* drop is for `ovoparse grammar` to list and to refuse: `in_grammar` and `in_sample`. Other commands
refuse only a file whose dropped text changes its meaning: `evidence`.
"""
