"""Codes for the names of procedures and diagnoses. `suggester` is the way in.

A name is cut into words (`wording`, `aliases`) and parts (`parts`, `*_parts`). `matching` codes the parts by
their wording (`procedures`, `diagnoses`, over `part_scoring` and `ranking`). With enough examples, `learning`
scores the candidates anew (`features`, `rivalry`, `network`). Last, `history` follows the examples given.
"""
