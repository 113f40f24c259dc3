penstock_tests(kafka penstock_kafka)
