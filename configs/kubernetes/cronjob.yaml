# azdrift as a job on AKS, signed in by workload identity. Replace each value
# marked CHANGE, and create the Secret "azdrift": see docs/deploy.md.
apiVersion: v1
kind: Namespace
metadata:
  name: azdrift
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: azdrift
  namespace: azdrift
  annotations:
    azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000 # CHANGE
# Workload identity mounts a token of its own, and azdrift never calls Kubernetes.
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: azdrift
  namespace: azdrift
data:
  azdrift.toml: |
    [azure]
    credential = "workload-identity"

    [[source]]
    name = "prod"
    repo = "https://git.example.com/platform/infra.git" # CHANGE
    ref = "main"
    token_file = "git-token"
    tf_dir = "envs/prod" # CHANGE
    fetch_modules = true

    [ledger]
    path = "https://ACCOUNT.blob.core.windows.net/azdrift" # CHANGE

    [locks]
    mode = "dry-run" # "enforce" locks what the next apply would destroy
    owner = "aks"

    [[notify]]
    type = "teams" # or slack, webhook
    url_file = "notify-url"

    # [heartbeat]
    # url_file = "heartbeat-url"
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: azdrift
  namespace: azdrift
spec:
  schedule: "*/15 * * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  # Without a deadline, a CronJob that has missed 100 slots can stall.
  startingDeadlineSeconds: 600
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 3
  jobTemplate:
    spec:
      # A finding exits 0. After a real failure, the next slot is the retry.
      backoffLimit: 0
      # Longer than pass_timeout, so that a slow scan still sends its warnings.
      activeDeadlineSeconds: 840
      template:
        metadata:
          labels:
            app.kubernetes.io/name: azdrift
            azure.workload.identity/use: "true"
        spec:
          serviceAccountName: azdrift
          restartPolicy: Never
          enableServiceLinks: false
          nodeSelector:
            kubernetes.io/os: linux
            kubernetes.io/arch: amd64 # The ARCH of make image.
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: azdrift
              image: registry.example.com/azdrift:VERSION # CHANGE
              args: [run, --once, -c, /etc/azdrift/azdrift.toml, --log-format, json]
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              resources:
                requests:
                  cpu: 100m
                  memory: 256Mi
                limits:
                  memory: 1Gi
              env:
                # Go's collector does not know the limit, and would take twice what is in use.
                - name: GOMEMLIMIT
                  value: 900MiB
              volumeMounts:
                - name: settings
                  mountPath: /etc/azdrift
                  readOnly: true
                - name: cache
                  mountPath: /var/cache/azdrift
          volumes:
            - name: settings
              projected:
                defaultMode: 0440
                sources:
                  - configMap:
                      name: azdrift
                  - secret:
                      name: azdrift
            - name: cache
              emptyDir:
                sizeLimit: 6Gi
