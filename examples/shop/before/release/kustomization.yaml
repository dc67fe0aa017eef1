resources:
  - ../../base
images:
  - name: registry.example.com/web
    newTag: 1.8.3
configMapGenerator:
  - name: web-settings
    files:
      - web.toml
