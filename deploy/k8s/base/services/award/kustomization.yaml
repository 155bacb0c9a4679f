resources: [../../template]
nameSuffix: -award
labels: [{pairs: {app.kubernetes.io/component: award}, includeSelectors: true}]
