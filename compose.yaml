# The service with PostgreSQL. docs/operations.md says what to put in .env.
name: cardiac-cds

services:
  service:
    build: .
    environment:
      CARDIAC_CDS_DATABASE_URL: postgresql://cds@database/cds
      # The driver reads this itself, so the password needs no URL escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
      CARDIAC_CDS_PUBLIC_URL: ${CARDIAC_CDS_PUBLIC_URL:?set the URL at which the EHR reaches the service}
      CARDIAC_CDS_CLIENTS: ${CARDIAC_CDS_CLIENTS:?list the EHRs that may call}
    env_file:
      - path: .env
        required: false
    ports:
      - "127.0.0.1:8080:8080" # For a proxy on this machine that ends TLS.
    volumes:
      - service-data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    stop_grace_period: 40s
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:15-bookworm
    environment:
      POSTGRES_USER: cds
      POSTGRES_DB: cds
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
    volumes:
      - database-data:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=cds"]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  service-data:
  database-data:
