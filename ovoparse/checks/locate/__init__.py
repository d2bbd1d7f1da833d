"""Finds the edit behind a wrong count of free numbers.

Line breaks mean nothing among free numbers, but the tools that write them put a vector on each line. So the lines
show where a number was lost or added, although they never decide how a file is read.

    stream.py       the numbers of a block, beside what the counts call for
    layout.py       which lines are the vectors
    explain.py      tries the explanations in turn
    declared.py     ... a declared count is wrong, and the numbers are right
    lines.py        ... a line has too many numbers or too few, or is lost or repeated
    class_sizes.py  the report on class sizes that do not add up
    slides.py       the total is right, but only because two faults cancel out
"""
