"""Error recovery for nested formats, such as JSON, XML and YAML, whose structure is in brackets and not in lines.

There the parser may fail far behind a slip, and a wrong repair may fit for a long while. So `search` looks for the one
edit of the text after which a long `trial` goes through. `edits` proposes them, the likeliest first, and `layout`
reads from line breaks and indentation where something was lost.
"""
