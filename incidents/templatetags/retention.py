"""Saying who erased a report."""

from django import template

from incidents.reports.erased import erasure_of

register = template.Library()
register.filter("erasure", erasure_of)
