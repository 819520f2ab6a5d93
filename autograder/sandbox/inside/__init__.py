"""What runs beside a student's code, and so can be read and changed by it. It knows no secret.

All of it is imported before a sandbox is confined, since afterwards these files cannot be opened.
"""
