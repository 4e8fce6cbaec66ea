# Alerts for the Kubernetes CronJob. A job serves no metrics, so these are those
# of kube-state-metrics, and findings arrive through the notifiers alone.
groups:
  - name: azdrift-cronjob
    rules:
      - alert: AzdriftJobNotSucceeding
        expr: absent(time() - kube_cronjob_status_last_successful_time{namespace="azdrift", cronjob="azdrift"} < 1800)
        for: 30m
        labels:
          severity: critical
        annotations:
          summary: The azdrift job has not succeeded for an hour
          description: It is failing, suspended or gone, so drift may go unseen. See kubectl -n azdrift logs -l app.kubernetes.io/name=azdrift.
