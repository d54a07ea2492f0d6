"""Recognise records in later versions of a table, so that labels and entity ids stay with them.

Everything here works on the user's own cells. How the matcher types, aligns and normalises them plays no part.
"""
