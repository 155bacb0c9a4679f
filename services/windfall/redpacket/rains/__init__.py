"""Rains: very large packets that are funded as a whole, and grabbed part by part.

1. `admin.put_rain` stores the definition with a funding row.
2. `saga` spends the funder's credit and opens the parts. It also closes them on request.
3. `recovery` resumes a saga that a crash or an outage interrupted.
4. `grab` tries the parts in each user's order.

`lookup` reads a funded rain by its id, and `funded` finds those of one funder.
"""
