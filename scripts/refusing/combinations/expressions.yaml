# Which version of Kubernetes first compiles which function.
seed: functions
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations: [{rule: "true"}]
        properties:
          s: {type: string, maxLength: 9}
          namespace: {type: string, maxLength: 9}
          l: {type: array, maxItems: 9, items: {type: integer}}
editsAt: spec.versions.0.schema.openAPIV3Schema.x-kubernetes-validations.0
edits:
- rule: "isIP(self.s)"
- rule: "ip(self.s).family() == 4"
- rule: "ip.isCanonical(self.s)"
- rule: "isCIDR(self.s)"
- rule: "cidr(self.s).prefixLength() == 8"
- rule: "isQuantity(self.s)"
- rule: "quantity(self.s).isInteger()"
- rule: "isURL(self.s)"
- rule: "url(self.s).getHost() == 'a'"
- rule: "isSemver(self.s)"
- rule: "semver(self.s).major() == 1"
- rule: "format.dns1123Label().validate(self.s).hasValue()"
- rule: "format.named('uri').hasValue()"
- rule: "'%s'.format([self.s]) == 'a'"
- rule: "strings.quote(self.s) == 'a'"
- rule: "sets.contains(self.l, [1])"
- rule: "self.l.all(i, v, i < v)"
- rule: "self.l.exists(i, v, i < v)"
- rule: "self.l.existsOne(i, v, i < v)"
- rule: "self.l.exists_one(v, v > 1)"
- rule: "self.l.transformList(i, v, v).size() > 0"
- rule: "self.l.transformMap(i, v, v).size() > 0"
- rule: "self.l.transformMapEntry(i, v, {v: i}).size() > 0"
- rule: "self.l.first().hasValue()"
- rule: "self.l.last().hasValue()"
- rule: "optional.unwrap([self.?s]).size() > 0"
- rule: "[self.?s].unwrapOpt().size() > 0"
- rule: "optional.of(1).hasValue()"
- rule: "self.?s.optMap(v, v + 'a').hasValue()"
- rule: "self.?s.orValue('') == 'a'"
- rule: "self.l.sort()[0] == 1"
- rule: "self.l.sortBy(v, v)[0] == 1"
- rule: "self.l.distinct()[0] == 1"
- rule: "[self.l].flatten()[0] == 1"
- rule: "self.l.slice(0, 1)[0] == 1"
- rule: "self.l.reverse()[0] == 1"
- rule: "self.s.reverse() == 'a'"
- rule: "lists.range(2)[0] == 0"
- rule: "cel.bind(v, 1, v == 1)"
- rule: "self.l.isSorted()"
- rule: "self.l.sum() == 1"
- rule: "self.l.includes(1)"
- rule: "self.l.indexOf(1) == 1"
- rule: "self.s.find('a') == 'a'"
- rule: "self.s.lowerAscii() == 'a'"
- rule: "['a'].join() == self.s"
- rule: "math.abs(1) == 1"
- rule: "jsonpatch.escapeKey(self.s) == 'a'"
- rule: "self.namespace == 'a'"
- rule: "self.__namespace__ == 'a'"
- rule: "1 < 1.5"
---
seed: expressions
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
spec:
  matchConstraints: {resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]}
  variables: [{name: d, expression: object.a}]
  validations: [{expression: "true"}]
editsAt: spec.validations.0
edits:
- expression: "object.?spec.?hostNetwork.orValue(false)"
- expression: "object.?spec.?hostNetwork.orValue(false) == false"
- expression: "has(object.a) ? object.a : true"
- expression: "has(object.a) ? object.a == 1 : true"
- expression: "variables.d"
- expression: "variables.d == 1"
- expression: "object.namespace == 'a'"
- expression: "isIP(object.s)"
- expression: "object.l.all(i, v, i < v)"
- expression: "authorizer.group('a').resource('b').fieldSelector('a=b').check('get').allowed()"
- expression: "authorizer.group('a').resource('b').labelSelector('a=b').check('get').allowed()"
- expression: "jsonpatch.escapeKey('a') == 'a'"
