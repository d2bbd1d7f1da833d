"""`diff`: whether two models are equivalent, and what changed if not.

The two models are called A and B, and what they have is `old` and `new`. `comparing.py` shows the steps.
"""
