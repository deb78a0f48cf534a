"""Data from files and from memory, as batches of columns. A file is read by four rules.

1. The `csv` module parses the text as it is (`records`).
2. The layout and each column's decimal mark are one decision for the whole file (`layout`). Blocks
   report what they saw, and disagreement is an error (`account`).
3. Every line is data, a dropped row that is reported, or layout (`rows`). Where a guess could
   change the numbers and the file does not prove it, we refuse and name the option.
4. Options always win (`options`).
"""
