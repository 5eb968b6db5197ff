// Calls a CDS service through Medplum's own client: discovery, prefetch, then the hook.
// Reads {fhir, service, calls: [{id, context, extra}]} on standard input, and prints a {request, response} for each.
import { json } from 'node:stream/consumers';
import { MedplumClient, buildCdsRequest } from '@medplum/core';

const { fhir, service, calls } = await json(process.stdin);
const user = { resourceType: 'Practitioner', id: 'made-up' };
const medplum = new MedplumClient({
  baseUrl: new URL('/', fhir).href,
  cdsServicesUrl: `${service}/cds-services`,
  cacheTime: 0,
});

const { services } = await medplum.getCdsServices();
const exchanges = [];
for (const { id, context, extra } of calls) {
  const described = services.find((entry) => entry.id === id);
  const built = await buildCdsRequest(medplum, user, described, { userId: `Practitioner/${user.id}`, ...context });
  const request = { ...built, ...extra };
  exchanges.push({ request, response: await medplum.callCdsService(id, request) });
}
console.log(JSON.stringify(exchanges));
