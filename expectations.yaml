# What `er run` and `dvc repro` expect of each table. An entry is any Great Expectations expectation, by `type`, with
# its arguments. Cells are read as numbers or dates where it needs them. With `severity: warning`, a miss stops no run.
# `er link` and `er dedupe` draft this file from the tables until you edit it. Delete it to get a new draft.
left:
  - {"type": "expect_table_columns_to_match_set", "column_set": ["date_of_birth", "email", "first_name", "last_name", "phone", "postcode", "street", "town"], "exact_match": false}
  - {"type": "expect_column_values_to_not_be_null", "column": "date_of_birth", "mostly": 0.4}
  - {"type": "expect_column_values_to_not_be_null", "column": "email", "mostly": 0.47}
  - {"type": "expect_column_values_to_not_be_null", "column": "first_name", "mostly": 0.5}
  - {"type": "expect_column_values_to_not_be_null", "column": "last_name", "mostly": 0.47}
  - {"type": "expect_column_values_to_not_be_null", "column": "phone", "mostly": 0.46}
  - {"type": "expect_column_values_to_not_be_null", "column": "postcode", "mostly": 0.41}
  - {"type": "expect_column_values_to_not_be_null", "column": "street", "mostly": 0.48}
  - {"type": "expect_column_values_to_not_be_null", "column": "town", "mostly": 0.47}
right:
  - {"type": "expect_table_columns_to_match_set", "column_set": ["account_holder", "billing_address", "born", "invoice_email", "plan", "telephone"], "exact_match": false}
  - {"type": "expect_column_values_to_not_be_null", "column": "account_holder", "mostly": 0.48}
  - {"type": "expect_column_values_to_not_be_null", "column": "billing_address", "mostly": 0.42}
  - {"type": "expect_column_values_to_not_be_null", "column": "born", "mostly": 0.42}
  - {"type": "expect_column_values_to_not_be_null", "column": "invoice_email", "mostly": 0.42}
  - {"type": "expect_column_values_to_not_be_null", "column": "plan", "mostly": 0.47}
  - {"type": "expect_column_values_to_not_be_null", "column": "telephone", "mostly": 0.33}
# draft 803ead01
