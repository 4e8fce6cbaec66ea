# For promtool test rules.
rule_files: [../../../configs/prometheus/cronjob.yaml]
tests:
  - name: the job succeeds for an hour, and never again
    interval: 1m
    input_series:
      - series: kube_cronjob_status_last_successful_time{namespace="azdrift",cronjob="azdrift"}
        values: 0+60x60 3600x120
    promql_expr_test:
      - {expr: &firing 'count(ALERTS{alertstate="firing"})', eval_time: 115m, exp_samples: []}
      - {expr: *firing, eval_time: 125m, exp_samples: [{labels: "{}", value: 1}]}

  - name: the job has never succeeded
    interval: 1m
    promql_expr_test:
      - {expr: *firing, eval_time: 35m, exp_samples: [{labels: "{}", value: 1}]}
