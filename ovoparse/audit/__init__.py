"""Holds a trained classifier against its own numbers, with no need of the training data.

Training leaves three laws, which are the Karush-Kuhn-Tucker conditions as far as the support vectors show them:

- `signs`: a vector's coefficient has the sign that favours its own class;
- `balance`: the coefficients of each pair of classes sum to 0;
- `margin_law` and `midway`: no vector lies beyond its margin, and one below its bound lies on it.

`settling` is the pipeline's way in. It uses the laws to settle an unstated gamma (`unstated`) and the order of two
classes (`class_order`). Then `laws` tests them, and where one fails, `coefficient`, `intercept`, `gamma` and `vector`
each look for one edited number that explains it.

Most thresholds here are empirical. `benchmarks/audit_rates.py` shows what a change does to the false alarms.
"""
