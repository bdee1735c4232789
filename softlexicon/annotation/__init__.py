"""From records to records: tagging, then the stages that were asked for."""
