"""What every kind of source must do, checked through the API of a served site.

A new kind needs only a driver: see `drivers/base.py`. Few tests are long, since each one starts a site of its own.
"""
