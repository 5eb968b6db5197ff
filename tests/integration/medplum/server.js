// Medplum's in-memory FHIR server on a free loopback port. It prints its base URL when it is ready.
// The router does the searching and the core library the validating; this adds HTTP and `next` links.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import {
  getStatus,
  indexSearchParameterBundle,
  indexStructureDefinitionBundle,
  normalizeOperationOutcome,
  validateResource,
} from '@medplum/core';
import { readJson } from '@medplum/definitions';
import { FhirRouter, MemoryRepository, makeSimpleRequest } from '@medplum/fhir-router';

const BASE_PATH = '/fhir/R4';
const DEFAULT_PAGE = 20;
const LARGEST_PAGE = Number(process.argv[2] ?? 1000);

indexStructureDefinitionBundle(readJson('fhir/r4/profiles-types.json'));
indexStructureDefinitionBundle(readJson('fhir/r4/profiles-resources.json'));
indexSearchParameterBundle(readJson('fhir/r4/search-parameters.json'));

class ValidatingRepository extends MemoryRepository {
  // Updates come through here too.
  async createResource(resource, ...rest) {
    validateResource(resource);
    return super.createResource(resource, ...rest);
  }
}

const repository = new ValidatingRepository();
const router = new FhirRouter();

async function answer(request, base) {
  const url = new URL(request.url, base);
  const path = url.pathname.slice(BASE_PATH.length + 1);
  const searching = request.method === 'GET' && !path.includes('/');
  const count = Math.min(Number(url.searchParams.get('_count') ?? DEFAULT_PAGE), LARGEST_PAGE);
  if (searching) {
    url.searchParams.set('_count', count);
  }
  const body = await text(request);
  const call = makeSimpleRequest(request.method, path + url.search, body ? JSON.parse(body) : undefined);
  const [outcome, resource] = await router.handleRequest(call, repository);
  const next = Number(url.searchParams.get('_offset') ?? 0) + count;
  if (searching && next < resource?.total) {
    url.searchParams.set('_offset', next);
    resource.link = [{ relation: 'next', url: url.href }];
  }
  return [outcome, resource];
}

const baseUrl = () => `http://127.0.0.1:${server.address().port}${BASE_PATH}`;

const server = createServer(async (request, response) => {
  const [outcome, resource] = await answer(request, baseUrl()).catch((error) => [normalizeOperationOutcome(error)]);
  response.writeHead(getStatus(outcome), { 'Content-Type': 'application/fhir+json' });
  response.end(JSON.stringify(resource ?? outcome));
});

server.listen(0, '127.0.0.1', () => console.log(baseUrl()));
